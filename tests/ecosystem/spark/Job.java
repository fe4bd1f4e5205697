import java.util.*;
import java.util.stream.*;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.*;
import scala.Tuple2;

/** A shuffle of objects, then generated code over Parquet files. */
public class Job {
    public static void main(String[] args) throws Exception {
        SparkSession spark = SparkSession.builder().config("spark.sql.shuffle.partitions", 4)
            .config("spark.scheduler.minRegisteredResourcesRatio", 1).config("spark.cores.max", 2)
            .config("spark.task.maxFailures", 1).getOrCreate();
        JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
        long driver = ProcessHandle.current().pid();
        String home = System.getProperty("java.home");
        System.out.println("tasks in other processes of this JDK\t" + context.parallelize(List.of(1, 2, 3, 4), 4)
            .filter(task -> ProcessHandle.current().pid() != driver && System.getProperty("java.home").equals(home)).count());
        System.out.println("digits\t" + new TreeMap<>(context.parallelize(IntStream.range(0, 100_000).boxed().toList(), 4)
            .flatMapToPair(n -> Long.toString((long) n * n).chars().mapToObj(digit -> new Tuple2<>((char) digit, 1)).iterator())
            .cache().reduceByKey(Integer::sum).collectAsMap()));

        spark.range(500_000).selectExpr("id", "pmod(hash(id), 1000) as customer", "concat('é', id % 17) as product",
            "cast(id % 1000 / 8 as decimal(10, 3)) as price").write().parquet("orders");
        spark.read().parquet("orders").createTempView("orders");
        for (Row row : spark.sql("""
                select product, count(distinct o.customer), sum(price), max(xxhash64(id, product))
                from orders o join (select customer from orders group by customer having sum(price) > 31000) big
                on o.customer = big.customer group by product order by product""").collectAsList()) {
            System.out.println(row.get(0) + "\t" + row);
        }
        spark.stop();
    }
}
