package bank;

import jakarta.persistence.*;
import java.util.*;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Lock;
import org.springframework.http.HttpStatus;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.*;
import org.springframework.web.server.ResponseStatusException;

@SpringBootApplication
public class Bank {
    public static void main(String[] args) {
        SpringApplication.run(Bank.class, "--server.address=127.0.0.1", "--server.port=8080", "--spring.jpa.open-in-view=false",
            "--spring.datasource.url=jdbc:h2:./bank;LOCK_TIMEOUT=60000;DB_CLOSE_ON_EXIT=FALSE", "--spring.jpa.hibernate.ddl-auto=create");
    }
}

@Entity
class Account {
    @Id String owner;
    long balance;
}

interface Accounts extends JpaRepository<Account, String> {
    @Lock(LockModeType.PESSIMISTIC_WRITE)
    Optional<Account> findByOwner(String owner);

    List<Account> findTop5ByOrderByBalanceDescOwnerAsc();
}

@RestController
@Transactional
class Teller {
    record Statement(String owner, long balance) {}

    final Accounts accounts;

    Teller(Accounts accounts) {
        this.accounts = accounts;
    }

    @PostMapping("/open")
    public void open(@RequestBody Statement first) {
        Account account = new Account();
        account.owner = first.owner();
        account.balance = first.balance();
        accounts.save(account);
    }

    @PostMapping("/pay/{owner}")
    public Statement pay(@PathVariable("owner") String owner, @RequestBody long amount) {
        Account account = accounts.findByOwner(owner).orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND));
        account.balance += amount;
        return new Statement(owner, account.balance);
    }

    @PostMapping("/richest")
    public List<Statement> richest() {
        return accounts.findTop5ByOrderByBalanceDescOwnerAsc().stream().map(each -> new Statement(each.owner, each.balance)).toList();
    }
}
